# `docker compose up -d`, then `docker compose exec regionseek cat /data/first-key` for the first API key.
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
