# UNTESTED: this file has never been run through a container engine.
#   bin/package && docker build -t pgleap .
#   docker run --rm -i pgleap -l < backup.dump
FROM debian:bookworm-slim

# ADD unpacks the tarball and keeps its files' times, on which the quick start depends.
ADD target/pgleap-*-linux-*.tar.gz /opt/
RUN ln -s /opt/pgleap-*/bin/pgleap /usr/local/bin/pgleap

USER nobody
ENTRYPOINT ["pgleap"]
