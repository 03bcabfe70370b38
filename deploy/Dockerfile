# The server's image. See docs/hosting.md.
# Build it in the unpacked distribution:  docker build -f deploy/Dockerfile -t registry.example/taorun:0.1.0 .
FROM docker.io/library/eclipse-temurin:21-jre
COPY bin/ /opt/taorun/bin/
COPY lib/ /opt/taorun/lib/
USER 10001:10001
ENV TAORUN_HOME=/tmp/taorun
EXPOSE 8080
ENTRYPOINT ["/opt/taorun/bin/taorun"]
CMD ["serve", "--host", "0.0.0.0"]
