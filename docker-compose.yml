# The API, workers, PostgreSQL and an S3 store: see docs/machines.md. docker-compose.single.yml is one container.
#   (umask 077; printf 'POSTGRES_PASSWORD=%s\nS3_SECRET=%s\n' $(openssl rand -hex 24) $(openssl rand -hex 24) >>.env)
#   docker compose up -d
#   docker compose exec regionseek cat /data/first-key

x-postgres-password: &postgres-password ${POSTGRES_PASSWORD:?put one in .env, as docs/machines.md shows}

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: regionseek
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?put one in .env, as docs/machines.md shows}

x-regionseek: &regionseek
  build:
    context: .
    args:
      EXTRAS: ${MILVUS_PASSWORD:+milvus}
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  # Further REGIONSEEK_* settings, the same for the API and the workers.
  env_file:
    - path: regionseek.env
      required: false
  environment:
    <<: *s3-keys
    AWS_ENDPOINT_URL: http://s3:8333
    # Not in the URL, where its signs would need escaping.
    PGPASSWORD: *postgres-password
    REGIONSEEK_DATABASE_URL: postgresql://regionseek@postgres/regionseek
    REGIONSEEK_STORE_URL: s3://regionseek
    REGIONSEEK_MILVUS_URL: ${MILVUS_PASSWORD:+http://root:${MILVUS_PASSWORD}@milvus:19530}
  volumes:
    - data:/data
    - cache:/cache

services:
  regionseek:
    <<: *regionseek
    command: [serve, --no-worker]
    ports:
      - 127.0.0.1:${API_PORTS:-8000}:8000
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }
      milvus: { condition: service_healthy, required: false }

  worker:
    <<: *regionseek
    command: [worker]
    scale: ${WORKERS:-2}
    depends_on:
      regionseek: { condition: service_healthy }
    healthcheck:
      test: [CMD, regionseek, ping]
      interval: 60s
      timeout: 30s
      start_period: 30s

  postgres:
    image: postgres:17
    # A process of the service opens 32 connections at most.
    command: [postgres, -c, max_connections=300]
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: regionseek
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets a new database up listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, regionseek]
      interval: 5s
      start_period: 60s

  s3:
    image: chrislusf/seaweedfs:4.18
    # Only the S3 gateway asks for keys, so the other parts listen inside the container alone.
    command:
      - server
      - -ip=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.iam=false
      - -s3.port.iceberg=0
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      <<: *s3-keys
      # It would set seven volumes of 1 GB aside at a time, and a small disk would have none left to give.
      WEED_MASTER_VOLUME_GROWTH_COPY_1: "1"
    volumes:
      - s3:/data
    healthcheck:
      # The gateway answers at once, but the master stalls writes for its first 15 s. A new one says so
      # only after its first assignment, hence two.
      test:
        - CMD
        - curl
        - -fsS
        - --fail-early
        - http://127.0.0.1:8333/healthz
        - http://127.0.0.1:9333/dir/assign?try=[1-2]
      interval: 5s
      start_period: 60s

  # With COMPOSE_PROFILES=milvus and a MILVUS_PASSWORD of letters and digits in .env.
  milvus:
    profiles: [milvus]
    image: milvusdb/milvus:v2.6.9
    # Compose fills in variables even for a profile that is off, so the shell is what insists on this one.
    command: [sh, -c, ': "$${COMMON_SECURITY_DEFAULTROOTPASSWORD:?set MILVUS_PASSWORD}"; exec milvus run standalone']
    restart: unless-stopped
    security_opt: ["seccomp:unconfined"]
    environment:
      DEPLOY_MODE: STANDALONE
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
      COMMON_STORAGETYPE: local
      COMMON_SECURITY_AUTHORIZATIONENABLED: "true"
      COMMON_SECURITY_DEFAULTROOTPASSWORD: ${MILVUS_PASSWORD:-}
    volumes:
      - milvus:/var/lib/milvus
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:9091/healthz"]
      interval: 10s
      start_period: 120s

volumes:
  data:
  cache:
  postgres:
  s3:
  milvus:
