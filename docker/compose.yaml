# Copy env.example to .env, fill it in, then: docker compose up --build --detach
name: triagem

x-triagem: &triagem
  image: triagem
  pull_policy: never
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://triagem:${POSTGRES_PASSWORD:?set it in .env}@postgres/triagem
    CELERY_BROKER_URL: redis://redis
    SECRET_KEY: ${SECRET_KEY:?set it in .env}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  web:
    <<: *triagem
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: [TRIAGEM_ENCODER]
    command: web --host 0.0.0.0
    # Loopback only: staff come through a proxy that serves HTTPS.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 2m

  live:
    <<: *triagem
    command: worker live

  short:
    <<: *triagem
    command: worker short

  long:
    <<: *triagem
    command: worker long

  beat:
    <<: *triagem
    command: beat

  # All of the office's data is here, attachments and models included.
  postgres:
    # Only the major version that made a volume can open it, and an .env that names none dates from 17.
    image: postgres:${POSTGRES_VERSION:-17}
    restart: unless-stopped
    # By default a failed statement is logged with its values, which may be a petition.
    # Each web container keeps up to 32 connections.
    command: >-
      -c log_min_error_statement=panic -c log_error_verbosity=terse
      -c shared_buffers=512MB -c max_connections=300
    shm_size: 256m
    environment:
      POSTGRES_USER: triagem
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      PGDATA: /database # the image's own default differs between versions
    volumes: ["database:/database"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username triagem
      interval: 5s

  # Nothing in Redis needs to last, and texts being typed pass through it, so it saves nothing to disk.
  redis:
    image: redis:8
    restart: unless-stopped
    command: [--save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  database:
