# One container, with SQLite and the files in its volume:
#   docker compose -f docker-compose.single.yml up -d
#   docker compose -f docker-compose.single.yml exec regionseek cat /data/first-key
services:
  regionseek:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - data:/data
      - cache:/cache

volumes:
  data:
  cache:
