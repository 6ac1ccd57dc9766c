# From the root of the clone: touch moot.yml && docker compose --env-file .env -f deploy/compose.yml up -d --build
name: moot

services:
  moot:
    build:
      context: ..
      args:
        EXTRAS: postgres
    env_file: ../.env
    environment:
      # These win over .env, which is written for a server outside a container.
      MOOT_HOST: 0.0.0.0
      MOOT_PORT: "3000"
      MOOT_DATABASE_URL: postgresql://moot@postgres/moot
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Put a password in .env}
    ports:
      - 127.0.0.1:${MOOT_PORT:-3000}:3000
    volumes:
      - data:/var/lib/moot
      # Docker would make a folder of a missing file. An empty moot.yml will do.
      - {type: bind, source: ../moot.yml, target: /etc/moot/moot.yml, read_only: true, bind: {create_host_path: false}}
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    init: true
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: moot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a password in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that first sets up the database listens only on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, moot]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  postgres:
