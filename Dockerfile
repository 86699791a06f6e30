FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY migrations migrations
COPY app app
ARG EXTRAS=""
RUN python -m venv /opt/regionseek \
    && /opt/regionseek/bin/pip install --no-cache-dir -c constraints.txt ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.11-slim
COPY --from=build /opt/regionseek /opt/regionseek
RUN useradd --uid 10001 --create-home regionseek && install -d -o regionseek -m 700 /data /cache
# Numba's compiled loops and the models live in /cache, so that a new container starts warm.
ENV PATH=/opt/regionseek/bin:$PATH \
    REGIONSEEK_HOST=0.0.0.0 \
    REGIONSEEK_DATA=/data \
    REGIONSEEK_MODELS=/cache/models \
    NUMBA_CACHE_DIR=/cache/numba
USER 10001
VOLUME /data /cache
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/ready')"]
ENTRYPOINT ["regionseek"]
CMD ["serve"]
