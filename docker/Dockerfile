# Build from the repository's root: docker build -f docker/Dockerfile -t triagem .
FROM python:3.14-slim AS build

RUN python -m venv /opt/triagem
ENV PATH=/opt/triagem/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source

# PyPI's torch is a CUDA build of several gigabytes. Where this index is out of reach, the next step takes that.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt .
RUN pip install --no-deps --retries 1 --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" || true
RUN pip install --requirement requirements.txt

COPY . .
RUN pip install --no-deps .


FROM python:3.14-slim

RUN useradd --uid 1000 --create-home triagem && install --directory --owner triagem --mode 700 /data
COPY --from=build /opt/triagem /opt/triagem
USER 1000
WORKDIR /home/triagem

# The encoder is part of the image, so that every worker has it and none needs the internet.
ARG TRIAGEM_ENCODER=
ENV PATH=/opt/triagem/bin:$PATH PYTHONUNBUFFERED=1 TRIAGEM_ENCODER=$TRIAGEM_ENCODER TRIAGEM_HOME=/data
RUN python -c "from classifier import encoder; encoder.fetch()"

VOLUME /data
EXPOSE 8000
ENTRYPOINT ["triagem"]
CMD ["serve", "--host", "0.0.0.0"]
