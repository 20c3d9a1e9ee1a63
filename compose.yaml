# PostgreSQL, a web server and workers. The six secrets come from .env: see docs/deployment.md.
name: memoryhub

x-environment: &environment
  MEMORYHUB_DATABASE_URL: postgresql://memoryhub_app:${APP_PASSWORD:?}@db/memoryhub
  MEMORYHUB_SECRET_KEY: ${SECRET_KEY:?}
  MEMORYHUB_HASH_KEY: ${HASH_KEY:?}
  MEMORYHUB_SIGNING_KEY: ${SIGNING_KEY:?}
  MEMORYHUB_STORAGE: /srv/storage

x-as-admin: &as-admin
  <<: *environment
  MEMORYHUB_DATABASE_ADMIN_URL: postgresql://memoryhub_admin:${ADMIN_PASSWORD:?}@db/memoryhub

x-memoryhub: &memoryhub
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Any further MEMORYHUB_ settings.
  env_file: [{ path: memoryhub.env, required: false }]
  volumes: ["storage:/srv/storage"]
  depends_on:
    migrate: { condition: service_completed_successfully }

services:
  web:
    <<: *memoryhub
    environment: *environment
    ports: ["127.0.0.1:8000:8000"]

  workers:
    <<: *memoryhub
    command: [serve, --only, workers]
    environment: *as-admin # for the scrub
    healthcheck: { disable: true } # they listen on no port; /metrics says how far behind they are

  migrate:
    <<: *memoryhub
    command: [migrate]
    environment: *as-admin
    restart: "no"
    healthcheck: { disable: true }
    depends_on:
      db: { condition: service_healthy }

  db:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    # The first three keep users' text out of the server's log and out of recycled WAL.
    command: >-
      postgres -c log_min_error_statement=panic -c log_error_verbosity=terse -c wal_recycle=off
      -c shared_buffers=256MB -c random_page_cost=1.1 -c jit=off
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?}
      APP_PASSWORD: ${APP_PASSWORD:?}
    configs: [{ source: roles, target: /docker-entrypoint-initdb.d/roles.sql }]
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, which is off until the roles have been made.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 3s
      retries: 40

configs:
  roles:
    content: |
      \getenv admin_password ADMIN_PASSWORD
      \getenv app_password APP_PASSWORD
      CREATE ROLE memoryhub_admin LOGIN PASSWORD :'admin_password' IN ROLE pg_checkpoint;
      CREATE ROLE memoryhub_app LOGIN PASSWORD :'app_password';
      CREATE DATABASE memoryhub OWNER memoryhub_admin;
      \connect memoryhub
      CREATE EXTENSION vector;
      GRANT EXECUTE ON FUNCTION pg_switch_wal(), pg_ls_waldir() TO memoryhub_admin;

volumes:
  database:
  storage:
