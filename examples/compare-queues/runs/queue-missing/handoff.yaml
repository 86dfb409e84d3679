status: partial
summary: Kafka and NATS are answered.
open:
  - RabbitMQ was not looked at.
