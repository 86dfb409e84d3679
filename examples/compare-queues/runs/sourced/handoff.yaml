status: qualified
summary: All three can keep order, two of them only with the right settings.
open:
  - The RabbitMQ answer rests on one page, which does not speak of requeued messages.
