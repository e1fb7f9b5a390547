"""The outside world: Postgres, DynamoDB, SQS, the model and the embedder."""
