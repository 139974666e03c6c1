# The build context is the project's root.
ARG BASE=debian:trixie-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates npm
WORKDIR /opt/agentikas
COPY package*.json ./
# The project's own Node comes as a dependency. What only the launcher needs stays behind.
RUN npm install --omit=dev --ignore-scripts --no-audit --no-fund \
 && rm -rf node_modules/wrangler node_modules/workerd node_modules/miniflare node_modules/@cloudflare \
 && install -D node_modules/node-linux-*/bin/node /opt/node/bin/node \
 && rm -rf node_modules/node-linux-* \
 && npm install --global --prefix /opt/node --ignore-scripts npm@11

FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates curl git openssl procps tini zstd \
      build-essential pkg-config libssl-dev python3 python3-dev python3-pip python3-venv golang-go cargo \
      postgresql redis-server \
 && rm -rf /var/lib/apt/lists/* /etc/ssl/private/*
# An instance's runner is root and lends `agent` to repository code. Under Docker the runner itself is `agent`.
RUN useradd --uid 61000 --user-group --no-create-home --home-dir /home/agent agent \
 && install -d -m 700 /var/lib/agentikas \
 && install -d -m 700 -o agent -g agent /var/cache/agentikas \
 && mkdir /etc/agentikas
COPY --from=build /opt/node /usr/local
COPY --from=build /opt/agentikas /opt/agentikas
COPY core /opt/agentikas/core
COPY containers/runner /opt/agentikas/containers/runner
WORKDIR /opt/agentikas
ENV TMPDIR=/var/tmp RUNNER_HOME=/var/lib/agentikas RUNNER_HOST=0.0.0.0 RUNNER_PORT=8080
RUN RUNNER_OWN_INSTANCE=1 node containers/runner/container/survey.ts /var/tmp/survey > /etc/agentikas/image.json \
 && rm -rf /var/tmp/survey
ENV RUNNER_IMAGE=/etc/agentikas/image.json
EXPOSE 8080
ENTRYPOINT ["tini", "--", "node", "containers/runner/main.ts"]
