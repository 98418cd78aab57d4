# From the repository's root: docker build -f deploy/Dockerfile -t plimsoll .
FROM debian:12-slim AS build
COPY . /src
RUN /src/dev package

FROM debian:12-slim
COPY --from=build /src/build/plimsoll_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates /tmp/plimsoll_*.deb \
 && rm -r /tmp/plimsoll_*.deb /var/lib/apt/lists/* \
 && ln -s /usr/bin/plimsoll-estimator /bin/karmada-scheduler-estimator \
 && ln -s /usr/bin/plimsoll-descheduler /bin/karmada-descheduler
USER 65532:65532
CMD ["plimsoll", "--help"]
