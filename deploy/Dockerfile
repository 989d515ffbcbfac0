# From the root of a clone: docker build -f deploy/Dockerfile -t segue .
FROM python:3.11-slim

WORKDIR /src
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY src src
RUN python3 -m venv /opt/segue \
    && /opt/segue/bin/pip install --no-cache-dir --constraint requirements.lock . \
    && install -d -o 1000 -g 1000 /data

# The first fit compiles for the processor that it runs on, so the result is kept with the data.
ENV PATH=/opt/segue/bin:$PATH HOME=/data SEGUE_LIBRARY=/data/library NUMBA_CACHE_DIR=/data/compiled
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8765

HEALTHCHECK --start-period=5m \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8765/healthz')"]
ENTRYPOINT ["segue"]
CMD ["serve", "--host", "0.0.0.0", "--sync-every", "60"]
