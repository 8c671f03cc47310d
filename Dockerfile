# One image for each of Holdback's own processes; docker-compose.yml gives them their commands.
FROM python:3.11-slim AS build

# The encoder runs on the CPU, and torch's CUDA build would add several gigabytes.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/holdback
WORKDIR /source
COPY constraints.txt .
RUN /opt/holdback/bin/pip install --no-cache-dir --no-deps --constraint constraints.txt --index-url "$TORCH_INDEX" torch
COPY . .
RUN /opt/holdback/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim

RUN useradd --system --create-home --home-dir /var/lib/holdback holdback
COPY --from=build /opt/holdback /opt/holdback
ENV PATH=/opt/holdback/bin:$PATH \
    HOLDBACK_HOME=/var/lib/holdback \
    PYTHONUNBUFFERED=1
USER holdback
# Uploaded files, exports and downloaded models.
VOLUME /var/lib/holdback
EXPOSE 8000
CMD ["holdback", "serve", "web", "--bind", "0.0.0.0:8000"]
