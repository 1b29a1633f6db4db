.PHONY: build test lint docs

build:
	go build -o bin/schedlint ./cmd/schedlint

test:
	go test ./...

lint:
	go vet ./...
	golangci-lint run

# Rewrites docs/rules.md from the rules' pages.
docs:
	go test ./analyzers -run TestRulesDoc -update
