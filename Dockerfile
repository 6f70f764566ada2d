FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /topicgate ./cmd/server

# Alpine brings CA certificates, and a wget for health checks. The image holds
# no Postgres: mount a config file whose database_url names one.
FROM alpine:3.22
RUN adduser -D -u 10001 topicgate
COPY --from=build /topicgate /usr/local/bin/topicgate
USER 10001:10001
WORKDIR /home/topicgate
EXPOSE 8080
ENTRYPOINT ["topicgate"]
CMD ["--config", "/etc/topicgate/topicgate.yaml"]
