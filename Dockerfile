ARG EXTRAS=postgres

FROM python:3.11-slim AS build
ARG EXTRAS
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE moot.py ./
COPY bot bot
COPY handlers handlers
COPY storage storage
# An isolated build would fetch a hatchling that constraints.txt does not pin.
RUN python -m pip install --constraint constraints.txt hatchling \
    && python -m hatchling build --target wheel \
    && python -m venv /opt/moot \
    && /opt/moot/bin/pip install --constraint constraints.txt "$(echo dist/*.whl)${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
ARG EXTRAS
# The built-in model links to OpenMP, which its wheel does not bring.
RUN case "$EXTRAS" in *local*) \
    apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/* ;; esac
RUN useradd --uid 10001 --user-group --home-dir /var/lib/moot --shell /usr/sbin/nologin moot \
    && install -d -o moot -g moot -m 700 /var/lib/moot
COPY --from=build /opt/moot /opt/moot
# With no MOOT_DATABASE_URL, an empty one in an env file cannot move the database off the volume.
ENV PATH=/opt/moot/bin:$PATH \
    XDG_DATA_HOME=/var/lib \
    XDG_CACHE_HOME=/var/lib/moot/cache \
    MOOT_HOST=0.0.0.0
# A number, so that an orchestrator can tell that it is not root.
USER 10001:10001
WORKDIR /etc/moot
VOLUME /var/lib/moot
EXPOSE 3000
# http.client, because urllib would send this through any proxy that is set for Slack.
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python", "-c", \
    "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('MOOT_PORT') or 3000), timeout=5); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["moot"]
CMD ["serve"]
