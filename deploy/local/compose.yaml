# Postgres and DynamoDB Local for `sam local`, whose containers join this network. Nothing is kept after `down`.
name: fast-memory-local

networks:
  default:
    name: fast-memory-local

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: local
    ports: ["127.0.0.1:54329:5432"]  # for `fast-memory migrate`
    healthcheck:
      # Over TCP, because the image's first, temporary server listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 1s
      retries: 60

  dynamodb:
    image: amazon/dynamodb-local
    command: -jar DynamoDBLocal.jar -inMemory -sharedDb

  create-table:
    image: amazon/aws-cli
    profiles: [setup]
    depends_on: [dynamodb]
    environment:
      AWS_ACCESS_KEY_ID: local
      AWS_SECRET_ACCESS_KEY: local
      AWS_DEFAULT_REGION: us-east-1
      AWS_MAX_ATTEMPTS: "10"  # DynamoDB Local may still be starting
      AWS_PAGER: ""
    command: >-
      dynamodb create-table --endpoint-url http://dynamodb:8000 --table-name cache --billing-mode PAY_PER_REQUEST
      --attribute-definitions AttributeName=pk,AttributeType=S AttributeName=sk,AttributeType=S
      --key-schema AttributeName=pk,KeyType=HASH AttributeName=sk,KeyType=RANGE
