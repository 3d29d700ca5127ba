FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
RUN apt-get update && apt-get install -y --no-install-recommends libzstd-dev pkg-config
RUN pip3 install meson ninja
COPY . $SRC/perfdata
WORKDIR $SRC/perfdata
COPY .clusterfuzzlite/build.sh $SRC/
