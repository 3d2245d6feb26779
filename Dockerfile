ARG GO_IMAGE=golang:1.26

# The build runs on the builder's own platform and cross-compiles, so it needs no emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/prometheus/common/version.Version=$VERSION" -o /podtriage ./cmd/exporter

FROM scratch
COPY --from=build /podtriage /podtriage
USER 65532:65532
EXPOSE 9867
ENTRYPOINT ["/podtriage"]
