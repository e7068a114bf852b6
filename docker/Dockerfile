# From the root of the repository:
#   docker build -f docker/Dockerfile -t tocsin .
#   docker build -f docker/Dockerfile -t tocsin:cuda --build-arg TORCH=cuda .
ARG TORCH=cpu

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/tocsin/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1

FROM base AS empty
WORKDIR /source
COPY constraints.txt .
RUN python -m venv /opt/tocsin

FROM empty AS torch-cpu
RUN pip install --constraint constraints.txt --no-deps torch \
    --index-url https://download.pytorch.org/whl/cpu

# The usual build of torch brings CUDA's libraries. The host needs only the driver.
FROM empty AS torch-cuda
RUN pip install --constraint constraints.txt torch

FROM torch-${TORCH} AS build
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
