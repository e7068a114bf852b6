"""The runner of a deployment: Faust agents on Kafka, with Redis and Elasticsearch."""
