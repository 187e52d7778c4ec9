# A static binary starts faster, and runs on any distribution.
export CGO_ENABLED ?= 0

.PHONY: build test lint bench

build:
	go build -trimpath -o cairn .

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run ./...
