# From the root of the repository:
#   docker build -f docker/Dockerfile -t tocsin .
FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/tocsin/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

FROM base AS build
WORKDIR /source
COPY constraints.txt .
RUN python -m venv /opt/tocsin
# The usual build of torch brings gigabytes of CUDA's libraries, so a host needs only the driver.
# For a smaller image, give --build-arg TORCH_INDEX=URL, an index of torch's CPU wheels.
ARG TORCH_INDEX
RUN pip install --constraint constraints.txt torch \
    ${TORCH_INDEX:+--no-deps --index-url "$TORCH_INDEX"}
COPY pyproject.toml README.md LICENSE ./
COPY tocsin tocsin
RUN pip install --constraint constraints.txt .

FROM base
COPY --from=build /opt/tocsin /opt/tocsin
RUN useradd --uid 10001 --create-home tocsin && install -d -o tocsin /home/tocsin/.cache
USER 10001
WORKDIR /home/tocsin
# The models are downloaded to here on the first start.
VOLUME /home/tocsin/.cache
ENTRYPOINT ["tocsin"]
CMD ["worker"]
