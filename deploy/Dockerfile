# From the top of the repository: docker build -f deploy/Dockerfile -t posecast .

FROM debian:12-slim AS build
COPY deploy/debian-packages.txt /
RUN apt-get update && sed -n '/^\[build\]/,/^$/{/^[a-z]/p}' /debian-packages.txt | \
    xargs apt-get install -y --no-install-recommends
WORKDIR /source
# .dockerignore lists the sources that this copies.
COPY . .
RUN cmake --preset release -DPOSECAST_BUILD_BINDINGS=OFF -DPOSECAST_INSTALL=OFF && \
    cmake --build build --parallel "$(nproc)" --target posecast
RUN deploy/list-runtime-packages build/bin/posecast >/runtime-packages.txt

FROM debian:12-slim
COPY --from=build /runtime-packages.txt /
RUN apt-get update && xargs apt-get install -y --no-install-recommends ca-certificates </runtime-packages.txt && \
    rm -rf /var/lib/apt/lists /runtime-packages.txt && \
    useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin posecast && \
    install -d -o posecast -g posecast /var/lib/posecast
COPY --from=build /source/build/bin/posecast /usr/local/bin/
COPY --from=build /source/build/share/posecast /usr/local/share/posecast
USER 10001:10001

# The server listens beyond loopback, so it does not start without TLS and tokens, or POSECAST_INSECURE=true.
ENV POSECAST_FOLDER=/usr/local/share/posecast/demo \
    POSECAST_LISTEN=0.0.0.0:7420 \
    POSECAST_HTTP=0.0.0.0:7421 \
    POSECAST_STATE=/var/lib/posecast \
    POSECAST_LOG_FORMAT=json
# Nothing listens on 7422, the port for WebSockets, unless you set POSECAST_WEBSOCKET=0.0.0.0:7422.
EXPOSE 7420 7421 7422 7423/udp
ENTRYPOINT ["posecast"]
CMD ["serve"]
