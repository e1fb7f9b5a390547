AWSTemplateFormatVersion: "2010-09-09"
Description: fast-memory's alarms and dashboard. docs/operating.md says what to do about each alarm.

Parameters:
  Service: {Type: String, Description: The "service" dimension of the functions' own metrics}
  AlarmTopic: {Type: String}
  AlarmEmail: {Type: String}
  ApiId: {Type: String}
  StreamApiName: {Type: String}
  DeadLetters: {Type: String}
  Answer: {Type: String}
  Stream: {Type: String}
  Remember: {Type: String}
  Forget: {Type: String}
  Reflect: {Type: String}
  Expire: {Type: String}

Conditions:
  HasEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Resources:
  Email:
    Type: AWS::SNS::Subscription
    Condition: HasEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  FailedRequests:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests are failing. Postgres or the model is down, or Lambda is throttling or timing out.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref ApiId}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  FailedStreams:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests to StreamUrl are failing. Postgres or the model is down, or Lambda is throttling.
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Ref StreamApiName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ServerErrors:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The functions are reporting errors, in requests or in background work. The log names them.
      Namespace: FastMemory
      MetricName: ServerError
      Dimensions: [{Name: service, Value: !Ref Service}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Degraded:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Requests are being served without the cache or without embeddings.
      Namespace: FastMemory
      MetricName: Degraded
      Dimensions: [{Name: service, Value: !Ref Service}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  SlowRecall:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: One recall in twenty takes over a second.
      Namespace: FastMemory
      MetricName: RecallMilliseconds
      Dimensions: [{Name: service, Value: !Ref Service}]
      ExtendedStatistic: p95
      Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  OldBacklog:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Background work has been due for over an hour.
      Namespace: FastMemory
      MetricName: BacklogAgeSeconds
      Dimensions: [{Name: service, Value: !Ref Service}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  FailedMessages:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Extraction gave up on some messages. POST /v1/retry queues them again.
      Namespace: FastMemory
      MetricName: FailedMessages
      Dimensions: [{Name: service, Value: !Ref Service}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  ExpireIsSilent:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The scheduled function has not finished a run for half an hour.
      Namespace: FastMemory
      MetricName: Backlog
      Dimensions: [{Name: service, Value: !Ref Service}]
      Statistic: SampleCount
      Period: 300
      EvaluationPeriods: 6
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]

  DeadLettersWaiting:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A background invocation failed for good.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !Ref DeadLetters}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${Service}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Requests", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${ApiId}"],
              ["AWS/ApiGateway", "4xx", "ApiId", "${ApiId}"],
              ["AWS/ApiGateway", "5xx", "ApiId", "${ApiId}"],
              ["FastMemory", "Degraded", "service", "${Service}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Cache hit rate, %", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              [{"expression": "100 * FILL(hit, 0) / (FILL(hit, 0) + FILL(miss, 0))", "label": "Hit rate", "id": "rate"}],
              ["FastMemory", "CacheHit", "service", "${Service}", {"id": "hit", "visible": false}],
              ["FastMemory", "CacheMiss", "service", "${Service}", {"id": "miss", "visible": false}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Model tokens", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              ["FastMemory", "TokensSpent", "service", "${Service}"],
              ["FastMemory", "TokensSaved", "service", "${Service}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Recall, ms", "region": "${AWS::Region}", "period": 300, "stat": "p50", "metrics": [
              ["FastMemory", "RecallMilliseconds", "service", "${Service}"],
              ["FastMemory", "RecallMilliseconds", "service", "${Service}", {"stat": "p95"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Backlog", "region": "${AWS::Region}", "period": 300, "stat": "Maximum", "metrics": [
              ["FastMemory", "Backlog", "service", "${Service}"],
              ["FastMemory", "BacklogAgeSeconds", "service", "${Service}", {"yAxis": "right"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Background failures", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              ["FastMemory", "FailedMessages", "service", "${Service}"],
              ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetters}", {"stat": "Maximum"}]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Concurrency", "region": "${AWS::Region}", "period": 300, "stat": "Maximum", "metrics": [
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Answer}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Stream}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Remember}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Forget}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Reflect}"],
              ["AWS/Lambda", "ConcurrentExecutions", "FunctionName", "${Expire}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Throttles", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              ["AWS/Lambda", "Throttles", "FunctionName", "${Answer}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Stream}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Remember}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Forget}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Reflect}"],
              ["AWS/Lambda", "Throttles", "FunctionName", "${Expire}"]]}},
          {"type": "metric", "width": 8, "height": 6, "properties": {
            "title": "Crashes and timeouts", "region": "${AWS::Region}", "period": 300, "stat": "Sum", "metrics": [
              ["AWS/Lambda", "Errors", "FunctionName", "${Answer}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Stream}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Remember}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Forget}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Reflect}"],
              ["AWS/Lambda", "Errors", "FunctionName", "${Expire}"]]}}
        ]}

Outputs:
  Dashboard:
    Value: !Ref Dashboard
