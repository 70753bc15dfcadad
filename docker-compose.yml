# There is no default secret. Make them once, then start:
#   for name in API_KEYS SESSION_SECRET POSTGRES_PASSWORD; do echo "$name=$(openssl rand -hex 32)"; done > .env
#   docker compose up --build
name: corral

x-redis: &redis
  image: redis:8-alpine
  restart: unless-stopped
  healthcheck:
    test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
    interval: 5s
    timeout: 3s
    retries: 10

services:
  app:
    build: .
    restart: unless-stopped
    # As process 1, Node would ignore a SIGTERM that comes before the service has loaded.
    init: true
    ports:
      - "127.0.0.1:${PORT:-3000}:3000"
    # Every setting in .env reaches the service, but for those below. PORT there is the host's port.
    env_file:
      - path: .env
        required: false
    environment:
      HOST: 0.0.0.0
      PORT: 3000
      REDIS_URL: redis://redis-state:6379
      CACHE_REDIS_URL: redis://redis-cache:6379
      DATABASE_URL: postgres://corral:${POSTGRES_PASSWORD:?see the top of docker-compose.yml}@postgres:5432/corral
      API_KEYS: ${API_KEYS:?see the top of docker-compose.yml}
      SESSION_SECRET: ${SESSION_SECRET:?see the top of docker-compose.yml}
    healthcheck:
      test: ["CMD", "node", "-e", "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      timeout: 3s
      start_period: 20s
    depends_on:
      redis-state:
        condition: service_healthy
      redis-cache:
        condition: service_healthy
      postgres:
        condition: service_healthy

  # Sessions, jobs and scores: never evicted, and written to disk every second.
  redis-state:
    <<: *redis
    command: redis-server --appendonly yes --maxmemory 1gb --maxmemory-policy noeviction --lazyfree-lazy-expire yes --hash-max-listpack-value 512
    volumes:
      - redis-state:/data

  # No persistence: a restart from disk would bring invalidated entries back.
  redis-cache:
    <<: *redis
    command: redis-server --save "" --maxmemory 256mb --maxmemory-policy allkeys-lru

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: corral
      POSTGRES_DB: corral
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, as the image's first-run server listens on its socket alone.
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "corral"]
      interval: 5s
      timeout: 3s
      retries: 10

volumes:
  redis-state:
  postgres:
