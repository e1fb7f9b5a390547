AWSTemplateFormatVersion: "2010-09-09"
Description: fast-memory's own database. Aurora Serverless v2 behind RDS Proxy, in a network of its own.

# template.yaml describes the parameters.
Parameters:
  Version: {Type: String}
  MinCapacity: {Type: Number}
  MaxCapacity: {Type: Number}
  Standby: {Type: String}
  Zones: {Type: String}
  Snapshot: {Type: String}
  BackupDays: {Type: Number}
  AlarmTopic: {Type: String}

Conditions:
  HasStandby: !Equals [!Ref Standby, "true"]
  HasZones: !Not [!Equals [!Ref Zones, ""]]
  # In some accounts, one of us-east-1's first two zones is use1-az3, which has no RDS Proxy.
  PicksZonesById: !And [!Not [!Condition HasZones], !Equals [!Ref AWS::Region, us-east-1]]
  FromSnapshot: !Not [!Equals [!Ref Snapshot, ""]]

Resources:
  # ---- The network. The functions reach the model, SQS and Secrets Manager through NAT; nothing reaches in. ----

  Vpc:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: 10.77.0.0/16
      EnableDnsSupport: true
      EnableDnsHostnames: true

  PrivateA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.77.0.0/20
      AvailabilityZoneId: !If [PicksZonesById, use1-az1, !Ref AWS::NoValue]
      AvailabilityZone: !If
        - PicksZonesById
        - !Ref AWS::NoValue
        - !If [HasZones, !Select [0, !Split [",", !Sub "${Zones},"]], !Select [0, !GetAZs ""]]

  PrivateB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.77.16.0/20
      AvailabilityZoneId: !If [PicksZonesById, use1-az2, !Ref AWS::NoValue]
      AvailabilityZone: !If
        - PicksZonesById
        - !Ref AWS::NoValue
        # The added comma keeps Select in range when Zones is empty.
        - !If [HasZones, !Select [1, !Split [",", !Sub "${Zones},"]], !Select [1, !GetAZs ""]]

  PublicA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.77.32.0/24
      AvailabilityZoneId: !If [PicksZonesById, use1-az1, !Ref AWS::NoValue]
      AvailabilityZone: !If [PicksZonesById, !Ref AWS::NoValue, !GetAtt PrivateA.AvailabilityZone]

  PublicB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Vpc
      CidrBlock: 10.77.33.0/24
      AvailabilityZoneId: !If [PicksZonesById, use1-az2, !Ref AWS::NoValue]
      AvailabilityZone: !If [PicksZonesById, !Ref AWS::NoValue, !GetAtt PrivateB.AvailabilityZone]

  Internet:
    Type: AWS::EC2::InternetGateway

  InternetAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref Internet}

  PublicRoutes:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PublicWayOut:
    Type: AWS::EC2::Route
    DependsOn: InternetAttachment
    Properties: {RouteTableId: !Ref PublicRoutes, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref Internet}

  PublicRoutesA:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PublicA, RouteTableId: !Ref PublicRoutes}

  PublicRoutesB:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PublicB, RouteTableId: !Ref PublicRoutes}

  NatAddressA:
    Type: AWS::EC2::EIP
    DependsOn: InternetAttachment
    Properties: {Domain: vpc}

  NatAddressB:
    Type: AWS::EC2::EIP
    Condition: HasStandby
    DependsOn: InternetAttachment
    Properties: {Domain: vpc}

  NatA:
    Type: AWS::EC2::NatGateway
    Properties: {SubnetId: !Ref PublicA, AllocationId: !GetAtt NatAddressA.AllocationId}

  NatB:
    Type: AWS::EC2::NatGateway
    Condition: HasStandby
    Properties: {SubnetId: !Ref PublicB, AllocationId: !GetAtt NatAddressB.AllocationId}

  RoutesA:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  RoutesB:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  WayOutA:
    Type: AWS::EC2::Route
    Properties: {RouteTableId: !Ref RoutesA, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref NatA}

  WayOutB:
    Type: AWS::EC2::Route
    Properties:
      RouteTableId: !Ref RoutesB
      DestinationCidrBlock: 0.0.0.0/0
      NatGatewayId: !If [HasStandby, !Ref NatB, !Ref NatA]

  PrivateRoutesA:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateA, RouteTableId: !Ref RoutesA}

  PrivateRoutesB:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateB, RouteTableId: !Ref RoutesB}

  # Free, and it keeps the cache's traffic off the NAT gateways.
  DynamoDbEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      VpcEndpointType: Gateway
      ServiceName: !Sub com.amazonaws.${AWS::Region}.dynamodb
      RouteTableIds: [!Ref RoutesA, !Ref RoutesB]

  FunctionsGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {VpcId: !Ref Vpc, GroupDescription: fast-memory functions}

  ProxyGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: fast-memory proxy, open to the functions only
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref FunctionsGroup}

  ClusterGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: fast-memory cluster, open to the proxy only
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 5432, ToPort: 5432, SourceSecurityGroupId: !Ref ProxyGroup}

  # ---- The cluster ----

  ClusterSubnets:
    Type: AWS::RDS::DBSubnetGroup
    Properties:
      DBSubnetGroupDescription: fast-memory
      SubnetIds: [!Ref PrivateA, !Ref PrivateB]

  ClusterSettings:
    Type: AWS::RDS::DBClusterParameterGroup
    Properties:
      Description: fast-memory
      Family: !Join ["", [aurora-postgresql, !Select [0, !Split [".", !Ref Version]]]]
      Parameters:
        rds.force_ssl: "1"
        # Elsewhere each transaction sets these two itself. Behind RDS Proxy that would pin its connection.
        statement_timeout: "20000"
        idle_in_transaction_session_timeout: "20000"
        # An error's DETAIL line can quote a row, and a log is out of forget's reach.
        log_error_verbosity: terse

  Cluster:
    Type: AWS::RDS::DBCluster
    DeletionPolicy: Snapshot
    UpdateReplacePolicy: Snapshot
    Properties:
      Engine: aurora-postgresql
      EngineVersion: !Ref Version
      Port: 5432
      ServerlessV2ScalingConfiguration: {MinCapacity: !Ref MinCapacity, MaxCapacity: !Ref MaxCapacity}
      DBSubnetGroupName: !Ref ClusterSubnets
      DBClusterParameterGroupName: !Ref ClusterSettings
      VpcSecurityGroupIds: [!Ref ClusterGroup]
      BackupRetentionPeriod: !Ref BackupDays
      CopyTagsToSnapshot: true
      ManageMasterUserPassword: true  # RDS keeps it in Secrets Manager and rotates it; only the proxy reads it
      SnapshotIdentifier: !If [FromSnapshot, !Ref Snapshot, !Ref AWS::NoValue]
      # A snapshot brings these three with it.
      DatabaseName: !If [FromSnapshot, !Ref AWS::NoValue, fastmemory]
      MasterUsername: !If [FromSnapshot, !Ref AWS::NoValue, fastmemory]
      StorageEncrypted: !If [FromSnapshot, !Ref AWS::NoValue, true]

  Writer:
    Type: AWS::RDS::DBInstance
    Properties:
      DBClusterIdentifier: !Ref Cluster
      Engine: aurora-postgresql
      DBInstanceClass: db.serverless
      PubliclyAccessible: false

  StandbyInstance:
    Type: AWS::RDS::DBInstance
    Condition: HasStandby
    DependsOn: Writer
    Properties:
      DBClusterIdentifier: !Ref Cluster
      Engine: aurora-postgresql
      DBInstanceClass: db.serverless
      PubliclyAccessible: false
      PromotionTier: 1  # scales with the writer, so that it can take over at once

  # ---- The proxy ----

  ProxyRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Principal: {Service: rds.amazonaws.com}, Action: sts:AssumeRole}
      Policies:
        - PolicyName: ReadPassword
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: secretsmanager:GetSecretValue
                Resource: !GetAtt Cluster.MasterUserSecret.SecretArn

  Proxy:
    Type: AWS::RDS::DBProxy
    Properties:
      # The name is required, and unique in the region: it ends with the last part of this stack's id.
      DBProxyName: !Join ["-", [fast-memory, !Select [4, !Split ["-", !Select [2, !Split ["/", !Ref AWS::StackId]]]]]]
      EngineFamily: POSTGRESQL
      RequireTLS: true
      RoleArn: !GetAtt ProxyRole.Arn
      Auth:
        - {AuthScheme: SECRETS, IAMAuth: REQUIRED, SecretArn: !GetAtt Cluster.MasterUserSecret.SecretArn}
      VpcSubnetIds: [!Ref PrivateA, !Ref PrivateB]
      VpcSecurityGroupIds: [!Ref ProxyGroup]

  ProxyTarget:
    Type: AWS::RDS::DBProxyTargetGroup
    DependsOn: Writer
    Properties:
      DBProxyName: !Ref Proxy
      TargetGroupName: default
      DBClusterIdentifiers: [!Ref Cluster]
      ConnectionPoolConfigurationInfo:
        MaxConnectionsPercent: 90
        ConnectionBorrowTimeout: 10  # the default of two minutes outlasts any request
        # The planner's settings, which elsewhere each transaction sets too.
        InitQuery: SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; SET max_parallel_workers_per_gather = 0

  CapacityAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Aurora is near its maximum capacity. Raise AuroraMaxCapacity.
      Namespace: AWS/RDS
      MetricName: ACUUtilization
      Dimensions: [{Name: DBClusterIdentifier, Value: !Ref Cluster}]
      Statistic: Average
      Period: 300
      EvaluationPeriods: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 85
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  Url:
    Value: !Sub postgresql://fastmemory@${Proxy.Endpoint}:5432/fastmemory
  IamUserArn:
    Value: !Sub
      - arn:${AWS::Partition}:rds-db:${AWS::Region}:${AWS::AccountId}:dbuser:${ProxyId}/fastmemory
      - ProxyId: !Select [6, !Split [":", !GetAtt Proxy.DBProxyArn]]
  ClusterId:
    Value: !Ref Cluster
  SubnetIds:
    Value: !Sub ${PrivateA},${PrivateB}
  SecurityGroupId:
    Value: !Ref FunctionsGroup
