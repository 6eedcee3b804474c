# docker build -f deploy/Dockerfile -t shoal .
# docker run --gpus all -p 127.0.0.1:8470:8470 -v shoal:/var/lib/shoal --stop-timeout 60 shoal

FROM debian:12-slim AS build
WORKDIR /src
COPY deploy/deps.sh deploy/
RUN apt-get update && apt-get install -y --no-install-recommends make && deploy/deps.sh build deb
COPY . .
RUN make deb

FROM debian:12-slim
# NVIDIA's container toolkit mounts the driver. It brings neither libXext, which the driver's libraries load, nor
# always the file that tells EGL about them.
COPY --from=build /src/build/shoal_*.deb /tmp/
RUN apt-get update && \
    apt-get install -y --no-install-recommends /tmp/shoal_*.deb libxext6 libgl1-mesa-dri ffmpeg curl && \
    rm -rf /tmp/shoal_*.deb /var/lib/apt/lists/* && \
    useradd --uid 10001 --create-home --home-dir /var/lib/shoal shoal
COPY deploy/nvidia-egl.json /usr/share/glvnd/egl_vendor.d/10_nvidia.json
# Without `graphics`, the toolkit mounts no EGL driver.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,compute,utility SHOAL_LISTEN=0.0.0.0:8470 SHOAL_STATE_DIR=/var/lib/shoal
USER 10001
WORKDIR /var/lib/shoal
VOLUME /var/lib/shoal
EXPOSE 8470
HEALTHCHECK CMD ["curl", "-fsS", "http://127.0.0.1:8470/healthz"]
ENTRYPOINT ["shoal"]
CMD ["serve"]
