AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: fast-memory, long-term memory for LLM chatbots. docs/deploying.md explains the parameters.

Parameters:
  ModelKeySecretArn:
    Description: A secret whose whole text is the model's API key. Empty, with no ModelUrl and no Bedrock, gives extractive answers.
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:secretsmanager:.+)?
    ConstraintDescription: must be the secret's ARN, not the key
  Model:
    Description: The chat model. bedrock:ID is a model on Amazon Bedrock, which needs no key.
    Type: String
    Default: gpt-5.4-mini
  BackgroundModel:
    Description: A cheaper model for extraction and summaries. Empty is the chat model.
    Type: String
    Default: ""
  ModelOptions:
    Description: A JSON object of further fields for each request to the model.
    Type: String
    Default: ""
    AllowedPattern: (\{\s*(".*)?\})?
    ConstraintDescription: must be a JSON object on one line, with its double quotes
  ModelUrl:
    Description: An OpenAI-compatible server. Empty is OpenAI itself.
    Type: String
    Default: ""
  EmbeddingModel:
    Description: Empty is text-embedding-3-small with OpenAI itself, and otherwise none (keywords only). It may be local or bedrock:ID.
    Type: String
    Default: ""
    AllowedPattern: (?!local-multilingual$).*
    ConstraintDescription: cannot be local-multilingual, which is too large for Lambda

  DatabaseSecretArn:
    Description: Your own Postgres, as a secret that holds a URL or RDS's JSON. With this and DatabaseUrl empty, the stack makes Aurora.
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:secretsmanager:.+)?
    ConstraintDescription: must be the secret's ARN, not the URL
  DatabaseUrl:
    Description: Your own Postgres, with no password. For IAM authentication, or a secret that holds only the login.
    Type: String
    Default: ""
    AllowedPattern: (postgres(ql)?://([^:@/]+@)?(?!.*password=)[^@]+)?
    ConstraintDescription: must be a postgresql:// URL with no password in it
  DatabaseIamUserArn:
    Description: Turns on IAM authentication to your own RDS. arn:aws:rds-db:REGION:ACCOUNT:dbuser:RESOURCE-ID/USER
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:rds-db:.+)?
  DatabasePauses:
    Description: Set it if your own Postgres pauses when idle. The stack then lets it, and waits for it to resume.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  SubnetIds:
    Description: Private subnets, with a NAT gateway, from which to reach your own Postgres.
    Type: CommaDelimitedList
    Default: ""
  SecurityGroupIds:
    Description: The functions' security groups in those subnets.
    Type: CommaDelimitedList
    Default: ""
  SecretsKmsKeyArn:
    Description: The KMS key of the secrets above, if it is not Secrets Manager's default.
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:kms:.+)?

  AuroraExpress:
    Description: Aurora in its express configuration, which pauses and has no VPC or proxy. Changing this later replaces the database.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  AuroraVersion:
    Description: The version of Aurora PostgreSQL.
    Type: String
    Default: "17.11"
  AuroraMinCapacity:
    Description: In ACUs. It cannot pause behind a proxy.
    Type: Number
    Default: 0.5
    MinValue: 0.5
  AuroraMaxCapacity:
    Description: In ACUs.
    Type: Number
    Default: 8
    MinValue: 1
    MaxValue: 256
  AuroraStandby:
    Description: Adds a standby instance and a NAT gateway in the second availability zone.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
  AuroraZones:
    Description: Two availability zones, separated by a comma. Empty lets the stack choose.
    Type: String
    Default: ""
    AllowedPattern: ([a-z0-9-]+[a-z],[a-z0-9-]+[a-z])?
    ConstraintDescription: must be two zones' names with no space, such as eu-west-1a,eu-west-1b
  AuroraSnapshot:
    Description: A cluster snapshot to start from. Changing this later replaces the database.
    Type: String
    Default: ""
  BackupDays:
    Description: How far back Aurora can be restored, and so how long its backups hold what was forgotten. The erasure log follows it.
    Type: Number
    Default: 7
    MinValue: 1
    MaxValue: 35
  SnapshotDays:
    Description: How long you keep snapshots or backups of your own. The erasure log is kept that long, if it is more than BackupDays.
    Type: Number
    Default: 0
    MinValue: 0
  ErasureLogTable:
    Description: For a stack that replaces another after a restore, the other's output ErasureLog. Empty makes a new log.
    Type: String
    Default: ""
    AllowedPattern: ([\w.-]{3,255})?
    ConstraintDescription: must be the table's name, not its ARN

  OidcIssuer:
    Description: Accepts end users' tokens from this issuer.
    Type: String
    Default: ""
    AllowedPattern: (https://.+)?
  OidcAudience:
    Description: The tokens' audience. For Cognito, the app client's id.
    Type: String
    Default: ""
  BrowserOrigins:
    Description: Origins whose pages may call the API (CORS), separated by commas.
    Type: String
    Default: ""
    AllowedPattern: (\*|[a-z-]+://[^,/ ]+(,[a-z-]+://[^,/ ]+)*)?
    ConstraintDescription: must be origins with no path or space, such as https://a.example,https://b.example
  FunctionUrl:
    Description: Adds a second address for answers and chat, where a call may take two minutes.
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]

  RequestsPerSecond:
    Description: The API's throttle, for each route.
    Type: Number
    Default: 100
    MinValue: 1
  MaxConcurrency:
    Description: Reserves and bounds the concurrency of each of answer, stream, remember and forget. 0 is no bound.
    Type: Number
    Default: 0
    MinValue: 0
  ReflectConcurrency:
    Description: How many users' background work runs at once. It reserves nothing.
    Type: Number
    Default: 5
    MinValue: 2
    MaxValue: 1000
  LogDays:
    Description: How long logs are kept.
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 5, 7, 14, 30, 60, 90, 180, 365]
  AlarmEmail:
    Description: Who is told about alarms.
    Type: String
    Default: ""
    # SNS would refuse a bad one only in the deploy's last step, and all of it would be rolled back.
    AllowedPattern: ([^@, ]+@[^@, ]+\.[^@, ]+)?
    ConstraintDescription: must be one email address
  Architecture:
    Description: Must match the layer, which is built for arm64 unless LAYER_ARCHITECTURE says otherwise.
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
  WebAdapterLayerArn:
    Description: Lambda Web Adapter's layer, for a region that lacks AWS's public one, or for another version of it.
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:lambda:.+:layer:.+)?

Rules:
  IssuerNeedsAudience:
    RuleCondition: !Not [!Equals [!Ref OidcIssuer, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref OidcAudience, ""]]
        AssertDescription: OidcIssuer needs OidcAudience.
  AudienceNeedsIssuer:
    RuleCondition: !Not [!Equals [!Ref OidcAudience, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref OidcIssuer, ""]]
        AssertDescription: OidcAudience needs OidcIssuer.
  UrlNeedsLogin:
    RuleCondition: !Not [!Equals [!Ref DatabaseUrl, ""]]
    Assertions:
      - Assert: !Or [!Not [!Equals [!Ref DatabaseSecretArn, ""]], !Not [!Equals [!Ref DatabaseIamUserArn, ""]]]
        AssertDescription: DatabaseUrl needs DatabaseSecretArn or DatabaseIamUserArn.
  IamNeedsUrl:
    RuleCondition: !Not [!Equals [!Ref DatabaseIamUserArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref DatabaseUrl, ""]]
        AssertDescription: DatabaseIamUserArn needs DatabaseUrl.
  OnlyYourOwnDatabasePauses:
    RuleCondition: !Equals [!Ref DatabasePauses, "true"]
    Assertions:
      - Assert: !Or [!Not [!Equals [!Ref DatabaseSecretArn, ""]], !Not [!Equals [!Ref DatabaseUrl, ""]]]
        AssertDescription: DatabasePauses needs DatabaseSecretArn or DatabaseUrl.
  ExpressStandsAlone:
    RuleCondition: !Equals [!Ref AuroraExpress, "true"]
    Assertions:
      - Assert: !And [!Equals [!Ref DatabaseSecretArn, ""], !Equals [!Ref DatabaseUrl, ""]]
        AssertDescription: AuroraExpress cannot be combined with a database of your own.
      - Assert: !And [!Equals [!Ref AuroraSnapshot, ""], !Equals [!Ref AuroraStandby, "false"]]
        AssertDescription: AuroraExpress takes no AuroraSnapshot and no AuroraStandby.
  SubnetsNeedSecurityGroups:
    RuleCondition: !Not [{"Fn::EachMemberEquals": [!Ref SubnetIds, ""]}]
    Assertions:
      - Assert: !Not [{"Fn::EachMemberEquals": [!Ref SecurityGroupIds, ""]}]
        AssertDescription: SubnetIds needs SecurityGroupIds.

Conditions:
  MakesExpress: !Equals [!Ref AuroraExpress, "true"]
  MakesAurora: !And [!Equals [!Ref DatabaseSecretArn, ""], !Equals [!Ref DatabaseUrl, ""], !Not [!Condition MakesExpress]]
  MakesCluster: !Or [!Condition MakesAurora, !Condition MakesExpress]
  HasDatabaseSecret: !Not [!Equals [!Ref DatabaseSecretArn, ""]]
  HasIamUser: !Not [!Equals [!Ref DatabaseIamUserArn, ""]]
  UsesIamAuth: !Or [!Condition MakesCluster, !Condition HasIamUser]
  Pauses: !Or [!Condition MakesExpress, !Equals [!Ref DatabasePauses, "true"]]
  HasSubnets: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  HasModelKey: !Not [!Equals [!Ref ModelKeySecretArn, ""]]
  UsesBedrock: !Or
    - !Equals [!Select [0, !Split [":", !Ref Model]], bedrock]
    - !Equals [!Select [0, !Split [":", !Ref BackgroundModel]], bedrock]
    - !Equals [!Select [0, !Split [":", !Ref EmbeddingModel]], bedrock]
  EmbedsLocally: !Equals [!Ref EmbeddingModel, local]
  MakesErasureLog: !Equals [!Ref ErasureLogTable, ""]
  HasKmsKey: !Not [!Equals [!Ref SecretsKmsKeyArn, ""]]
  HasBrowserOrigins: !Not [!Equals [!Ref BrowserOrigins, ""]]
  HasFunctionUrl: !Equals [!Ref FunctionUrl, "true"]
  IsArm: !Equals [!Ref Architecture, arm64]
  HasOwnAdapterLayer: !Not [!Equals [!Ref WebAdapterLayerArn, ""]]
  BoundsConcurrency: !Not [!Equals [!Ref MaxConcurrency, "0"]]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [!Ref Architecture]
    Handler: app.handler
    Layers:
      - !Ref CoreLayer
      - !If [EmbedsLocally, !Ref EmbedderLayer, !Ref AWS::NoValue]
    MemorySize: 1024
    Timeout: 29
    LoggingConfig:
      LogGroup: !Ref FunctionLogs
    VpcConfig: !If
      - MakesAurora
      - SubnetIds: !Split [",", !GetAtt Aurora.Outputs.SubnetIds]
        SecurityGroupIds: [!GetAtt Aurora.Outputs.SecurityGroupId]
      - !If [HasSubnets, {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}, !Ref AWS::NoValue]
    Environment:
      Variables:
        FAST_MEMORY_API_KEY_SECRET: !Ref ServiceKey
        FAST_MEMORY_SUPPORT_KEY_SECRET: !Ref SupportKey
        FAST_MEMORY_READER_KEY_SECRET: !Ref ReaderKey
        FAST_MEMORY_DATABASE_SECRET: !Ref DatabaseSecretArn
        FAST_MEMORY_DATABASE_URL: !If
          - MakesAurora
          - !GetAtt Aurora.Outputs.Url
          - !If [MakesExpress, !Sub "postgresql://postgres@${ExpressCluster.Endpoint.Address}:5432/postgres", !Ref DatabaseUrl]
        FAST_MEMORY_DATABASE_IAM_AUTH: !If [UsesIamAuth, "true", "false"]
        FAST_MEMORY_SCHEDULE_TABLE: !If [Pauses, !Ref ScheduleTable, ""]
        FAST_MEMORY_CACHE_TABLE: !Ref CacheTable
        FAST_MEMORY_ERASURE_LOG_TABLE: !If [MakesErasureLog, !Ref Erasures, !Ref ErasureLogTable]
        FAST_MEMORY_BACKUP_DAYS: !Ref BackupDays
        FAST_MEMORY_SNAPSHOT_DAYS: !Ref SnapshotDays
        FAST_MEMORY_QUEUE_URL: !Ref ReflectQueue
        FAST_MEMORY_MODEL: !Ref Model
        FAST_MEMORY_BACKGROUND_MODEL: !Ref BackgroundModel
        FAST_MEMORY_MODEL_OPTIONS: !Ref ModelOptions
        FAST_MEMORY_MODEL_KEY_SECRET: !Ref ModelKeySecretArn
        OPENAI_BASE_URL: !Ref ModelUrl
        FAST_MEMORY_EMBEDDING_MODEL: !Ref EmbeddingModel
        FAST_MEMORY_OIDC_ISSUER: !Ref OidcIssuer
        FAST_MEMORY_OIDC_AUDIENCE: !Ref OidcAudience
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        # Empty in AWS. `sam local` can only fill in variables that are named here.
        FAST_MEMORY_API_KEY: ""
        OPENAI_API_KEY: ""
        AWS_ENDPOINT_URL_DYNAMODB: ""

Resources:
  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The fast_memory package, its libraries, the schema and the knowledge folder
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: deploy/layer  # not the root, which a deploy without a build would upload, .env and all
      CompatibleRuntimes: [python3.13]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      # Runs deploy/layer/Makefile in the repository's root, without first copying the root and its .venv.
      ProjectRootDirectory: deploy/layer
      WorkingDirectory: .

  EmbedderLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: EmbedsLocally
    Properties:
      Description: The local embedding model, and the libraries that run it
      LayerName: !Sub ${AWS::StackName}-embedder
      ContentUri: deploy/layer
      CompatibleRuntimes: [python3.13]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      ProjectRootDirectory: deploy/layer
      WorkingDirectory: .

  # ---- The API. The functions check the bearer themselves. ----

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestsPerSecond
      AccessLogSettings:
        DestinationArn: !GetAtt AccessLogs.Arn
        # The route's pattern, never the path or the query, which name users and memories.
        Format: >-
          {"id":"$context.requestId","time":"$context.requestTime","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}
      CorsConfiguration: !If
        - HasBrowserOrigins
        - AllowOrigins: !Split [",", !Ref BrowserOrigins]
          AllowMethods: [GET, POST, PATCH]
          # OpenAI's SDK adds headers of its own. To a browser, the star does not cover Authorization.
          AllowHeaders: ["*", authorization]
          ExposeHeaders: [retry-after, x-should-retry, x-memory-ids, x-request-id]
          MaxAge: 3600
        - !Ref AWS::NoValue

  # Each function that reads the database depends on Migrations, so that new code never meets an old schema.
  AnswerFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/answer/
      Timeout: !If [HasFunctionUrl, 120, 29]
      ReservedConcurrentExecutions: !If [BoundsConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref ReachDatabase
        - !Ref ReadServiceKey
        - !Ref LogErasures
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !Ref WakeReflect
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:DeleteItem, dynamodb:Query, dynamodb:BatchWriteItem]
              Resource: !GetAtt CacheTable.Arn
      Events:
        Recall: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/recall}}
        Answer: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/answer}}
        Chat: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/chat/completions}}
        Responses: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/responses}}
        Models: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/models}}
        Knowledge: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/knowledge/{key}"}}
        Tools: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/tools}}
        CallTool: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/tools/call}}

  RememberFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/remember/
      ReservedConcurrentExecutions: !If [BoundsConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref ReachDatabase
        - !Ref ReadServiceKey
        - !Ref LogErasures
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !Ref WakeReflect
      Events:
        Remember: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/remember}}
        Memories: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/memories}}
        Memory: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/memories/{id}"}}
        Edit: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: PATCH, Path: "/v1/memories/{id}"}}
        History: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/memories/{id}/history"}}
        Sentences: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/v1/memories/{id}/sentences"}}
        SearchMemories: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/memories/search}}
        SearchMessages: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/messages/search}}
        Timeline: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/timeline}}
        Conversations: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/conversations}}
        User: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/user}}
        Messages: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/messages}}
        Stats: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/stats}}
        Retry: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/retry}}
        Export: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/export}}
        Import: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/import}}
        Users: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/admin/users}}
        Spaces: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/admin/spaces}}
        Flagged: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/admin/flagged}}
        Access: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/access}}
        Catalog: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/knowledge}}
        Publish: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: PUT, Path: /v1/knowledge}}
        Withdraw: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: DELETE, Path: /v1/knowledge}}
        Health: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /v1/health}}

  ForgetFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/forget/
      ReservedConcurrentExecutions: !If [BoundsConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref ReachDatabase
        - !Ref ReadServiceKey
        - !Ref LogErasures
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]  # to embed a forget's query
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !Ref WakeReflect
        - Statement:
            - Effect: Allow
              Action: [dynamodb:Query, dynamodb:BatchWriteItem]
              Resource: !GetAtt CacheTable.Arn
      Events:
        Forget: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/forget}}

  InspectorFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/inspector/
      MemorySize: 256
      Timeout: 10
      Events:
        Root: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /}}
        Page: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /ui}}
        File: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/ui/{file}"}}
        OpenApi: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /openapi.json}}

  AnswerUrl:
    Type: AWS::Lambda::Url
    Condition: HasFunctionUrl
    Properties:
      TargetFunctionArn: !GetAtt AnswerFunction.Arn
      AuthType: NONE

  # A public Function URL needs both permissions.
  AnswerUrlMayBeCalled:
    Type: AWS::Lambda::Permission
    Condition: HasFunctionUrl
    Properties:
      FunctionName: !Ref AnswerFunction
      Action: lambda:InvokeFunctionUrl
      Principal: "*"
      FunctionUrlAuthType: NONE

  AnswerUrlMayInvoke:
    Type: AWS::Lambda::Permission
    Condition: HasFunctionUrl
    Properties:
      FunctionName: !Ref AnswerFunction
      Action: lambda:InvokeFunction
      Principal: "*"
      InvokedViaFunctionUrl: true

  # ---- OpenAI's routes again, at an address that streams. An HTTP API cannot; a REST API can. ----

  # It has no access log, which for a REST API would need a role that is set for the whole account.
  StreamApi:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Sub ${AWS::StackName}-stream
      StageName: live
      OpenApiVersion: 3.0.1  # or SAM adds a second stage, with no throttle
      EndpointConfiguration: {Type: REGIONAL}  # an edge endpoint hangs up after 30 silent seconds
      MethodSettings:
        - ResourcePath: /*
          HttpMethod: "*"
          ThrottlingRateLimit: !Ref RequestsPerSecond
          ThrottlingBurstLimit: !Ref RequestsPerSecond

  # Python's runtime cannot stream, so Lambda Web Adapter passes each request to an HTTP server in the function.
  StreamFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/answer/
      Handler: stream.sh
      Timeout: 900
      ReservedConcurrentExecutions: !If [BoundsConcurrency, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Layers:
        - !If
          - HasOwnAdapterLayer
          - !Ref WebAdapterLayerArn
          - !If
            - IsArm
            - !Sub arn:aws:lambda:${AWS::Region}:753240598075:layer:LambdaAdapterLayerArm64:25
            - !Sub arn:aws:lambda:${AWS::Region}:753240598075:layer:LambdaAdapterLayerX86:25
      Environment:
        Variables:
          AWS_LAMBDA_EXEC_WRAPPER: /opt/bootstrap
          AWS_LWA_INVOKE_MODE: response_stream
          AWS_LWA_PORT: "8000"
          AWS_LWA_READINESS_CHECK_PROTOCOL: tcp
          BROWSER_ORIGINS: !Ref BrowserOrigins
      Policies:
        - !Ref ReachDatabase
        - !Ref ReadServiceKey
        - !Ref LogErasures
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !Ref WakeReflect
      Events:  # ANY, so that a browser's OPTIONS arrives too
        Chat:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/chat/completions
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 900000
        Responses:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/responses
            ResponseTransferMode: RESPONSE_STREAM
            TimeoutInMillis: 900000
        Models:
          Type: Api
          Properties:
            RestApiId: !Ref StreamApi
            Method: ANY
            Path: /v1/models
            ResponseTransferMode: RESPONSE_STREAM

  # ---- Background work ----

  ReflectFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/reflect/
      MemorySize: 512  # it mostly waits for the model
      Timeout: 180
      RecursiveLoop: Allow  # it queues a user again while work is left; Lambda would stop that at the 16th time
      Policies:
        - !Ref ReachDatabase
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !Ref WakeReflect
        - Statement:
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt ReflectQueue.Arn

  # Not an event of the function: for that, SAM lets its role read and empty every queue in the account.
  ReflectSource:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ReflectFunction
      EventSourceArn: !GetAtt ReflectQueue.Arn
      BatchSize: 1  # so that one user's long history holds up nobody else
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref ReflectConcurrency

  ExpireFunction:
    Type: AWS::Serverless::Function
    DependsOn: Migrations
    Properties:
      CodeUri: functions/expire/
      MemorySize: 512
      Timeout: 240
      EventInvokeConfig:
        MaximumRetryAttempts: 0  # the next run resumes the work
        MaximumEventAgeInSeconds: 300
      DeadLetterQueue: {Type: SQS, TargetArn: !GetAtt DeadLetters.Arn}
      Policies:
        - !Ref ReachDatabase
        - !Ref WakeReflect
        - !Ref LogErasures
        - Statement:
            - Effect: Allow
              Action: [dynamodb:Query, dynamodb:BatchWriteItem]  # for the answers that a forget has made unreadable
              Resource: !GetAtt CacheTable.Arn
            - Effect: Allow
              Action: dynamodb:Scan  # for a replay
              Resource: !If
                - MakesErasureLog
                - !GetAtt Erasures.Arn
                - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ErasureLogTable}
            - !If [Pauses, {Effect: Allow, Action: dynamodb:GetItem, Resource: !GetAtt ScheduleTable.Arn}, !Ref AWS::NoValue]
      Events:
        Schedule:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-expire  # SAM's default is the same in every stack, so a second would fail
            ScheduleExpression: rate(5 minutes)
            RetryPolicy: {MaximumEventAgeInSeconds: 300, MaximumRetryAttempts: 2}
            DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  ReflectQueue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 1080  # six times the function's timeout, as Lambda advises
      MessageRetentionPeriod: 86400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 345600

  # ---- Storage ----

  Aurora:
    Type: AWS::CloudFormation::Stack
    Condition: MakesAurora
    Properties:
      TemplateURL: deploy/aurora.yaml
      Parameters:
        Version: !Ref AuroraVersion
        MinCapacity: !Ref AuroraMinCapacity
        MaxCapacity: !Ref AuroraMaxCapacity
        Standby: !Ref AuroraStandby
        Zones: !Ref AuroraZones
        Snapshot: !Ref AuroraSnapshot
        BackupDays: !Ref BackupDays
        AlarmTopic: !Ref AlarmTopic

  # RDS adds the writer, the user and the database `postgres`, and a public endpoint that takes only IAM logins.
  ExpressCluster:
    Type: AWS::RDS::DBCluster
    Condition: MakesExpress
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Metadata:  # the SAM CLI's cfn-lint is too old to know WithExpressConfiguration, so a test runs a newer one
      cfn-lint: {config: {ignore_checks: [E3002]}}
    Properties:
      Engine: aurora-postgresql
      WithExpressConfiguration: true
      ServerlessV2ScalingConfiguration: {MinCapacity: 0, MaxCapacity: !Ref AuroraMaxCapacity, SecondsUntilAutoPause: 300}
      BackupRetentionPeriod: !Ref BackupDays
      CopyTagsToSnapshot: true

  MigrateFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/migrate/
      MemorySize: 512
      Timeout: 900
      Policies:
        - !Ref ReachDatabase

  Migrations:
    Type: Custom::Migrations
    Properties:
      ServiceToken: !GetAtt MigrateFunction.Arn
      ServiceTimeout: 960
      WaitSeconds: !If [MakesCluster, 600, 60]  # a new proxy takes minutes to reach its cluster
      # CloudFormation calls the function only when a property changes: with new code, or another database.
      Layer: !Ref CoreLayer
      Embedder: !If [EmbedsLocally, !Ref EmbedderLayer, !Ref AWS::NoValue]
      Database: !If
        - MakesAurora
        - !GetAtt Aurora.Outputs.ClusterId
        - !If [MakesExpress, !Ref ExpressCluster, !Sub "${DatabaseSecretArn} ${DatabaseUrl}"]

  # Only a cache, so it has no backups, which would also keep what was forgotten.
  CacheTable:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  # When the database was last used, and when it next has work: two items, and nothing about any user.
  ScheduleTable:
    Type: AWS::DynamoDB::Table
    Condition: Pauses
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: name, AttributeType: S}
      KeySchema:
        - {AttributeName: name, KeyType: HASH}

  # What was forgotten, as hashes. It outlives the stack, as Aurora's last snapshot does.
  Erasures:
    Type: AWS::DynamoDB::Table
    Condition: MakesErasureLog
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: part, AttributeType: "N"}
      KeySchema:
        - {AttributeName: id, KeyType: HASH}
        - {AttributeName: part, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}

  ServiceKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The fast-memory service key. During a rotation it holds two keys, separated by a comma.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  SupportKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The fast-memory support key, which reads, edits, reviews and forgets single items.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  ReaderKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The fast-memory reader key, which lists and recalls.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  # ---- What the functions' roles are made of ----

  ReachDatabase:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - !If
            - HasDatabaseSecret
            - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref DatabaseSecretArn}
            - !Ref AWS::NoValue
          - !If
            - HasIamUser
            - {Effect: Allow, Action: rds-db:connect, Resource: !Ref DatabaseIamUserArn}
            - !Ref AWS::NoValue
          - !If
            - MakesAurora
            - {Effect: Allow, Action: rds-db:connect, Resource: !GetAtt Aurora.Outputs.IamUserArn}
            - !Ref AWS::NoValue
          - !If
            - MakesExpress
            - Effect: Allow
              Action: rds-db:connect
              Resource: !Sub arn:${AWS::Partition}:rds-db:${AWS::Region}:${AWS::AccountId}:dbuser:${ExpressCluster.DBClusterResourceId}/postgres
            - !Ref AWS::NoValue
          - !If
            - Pauses
            - {Effect: Allow, Action: dynamodb:PutItem, Resource: !GetAtt ScheduleTable.Arn}
            - !Ref AWS::NoValue
          # Through Secrets Manager only, so it opens no secret that a role may not read. It serves the model's key too.
          - !If
            - HasKmsKey
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !Ref SecretsKmsKeyArn
              Condition: {StringEquals: {kms:ViaService: !Sub "secretsmanager.${AWS::Region}.amazonaws.com"}}
            - !Ref AWS::NoValue

  ReadServiceKey:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ServiceKey}
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref SupportKey}
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ReaderKey}

  ReadModelKey:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasModelKey
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ModelKeySecretArn}

  # Not one model: an inference profile calls models in other regions, and a chat request may name another.
  CallBedrock:
    Type: AWS::IAM::ManagedPolicy
    Condition: UsesBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
            Resource:
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default

  LogErasures:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: dynamodb:PutItem
            Resource: !If
              - MakesErasureLog
              - !GetAtt Erasures.Arn
              - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ErasureLogTable}

  WakeReflect:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt ReflectQueue.Arn}

  # ---- Logs, alarms and the dashboard ----

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties:
      # Any other prefix needs room in the account's log policy, and the deploy fails when that is full.
      LogGroupName: !Sub /aws/vendedlogs/${AWS::StackName}-api
      RetentionInDays: !Ref LogDays

  AlarmTopic:
    Type: AWS::SNS::Topic

  Monitoring:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: deploy/monitoring.yaml
      Parameters:
        Service: !Ref AWS::StackName
        AlarmTopic: !Ref AlarmTopic
        AlarmEmail: !Ref AlarmEmail
        ApiId: !Ref Api
        StreamApiName: !Sub ${AWS::StackName}-stream
        DeadLetters: !GetAtt DeadLetters.QueueName
        Answer: !Ref AnswerFunction
        Stream: !Ref StreamFunction
        Remember: !Ref RememberFunction
        Forget: !Ref ForgetFunction
        Reflect: !Ref ReflectFunction
        Expire: !Ref ExpireFunction

Outputs:
  Url:
    Description: The API. The inspector is at /ui.
    Value: !GetAtt Api.ApiEndpoint
  StreamUrl:
    Description: OpenAI's routes, streamed as the model writes. Add /v1 for an SDK's base URL.
    Value: !Sub https://${StreamApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
  ServiceKeyArn:
    Description: The secret that holds the service key.
    Value: !Ref ServiceKey
  SupportKeyArn:
    Description: The secret that holds the support key.
    Value: !Ref SupportKey
  ReaderKeyArn:
    Description: The secret that holds the reader key.
    Value: !Ref ReaderKey
  LongCallUrl:
    Condition: HasFunctionUrl
    Description: Answers and chat without API Gateway's 30 seconds.
    Value: !GetAtt AnswerUrl.FunctionUrl
  AuroraCluster:
    Condition: MakesCluster
    Description: The cluster's identifier, for snapshots and restores.
    Value: !If [MakesExpress, !Ref ExpressCluster, !GetAtt Aurora.Outputs.ClusterId]
  ErasureLog:
    Description: The table of erasures, to replay after a restore.
    Value: !If [MakesErasureLog, !Ref Erasures, !Ref ErasureLogTable]
  ReplayFunction:
    Description: The function that replays it.
    Value: !Ref ExpireFunction
  LogGroup:
    Description: Every function's logs.
    Value: !Ref FunctionLogs
  AlarmTopicArn:
    Description: Subscribe to this to be told about alarms.
    Value: !Ref AlarmTopic
  Dashboard:
    Description: The CloudWatch dashboard's name.
    Value: !GetAtt Monitoring.Outputs.Dashboard
