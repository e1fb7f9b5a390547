"""The template against the code. test_functions.py compares the roles with the calls."""

import json
import re

import pytest

from fast_memory import observability
from fast_memory.adapters import postgres
from fast_memory.adapters.postgres_connect import Address
from fast_memory.adapters.statements import SqlFile
from fast_memory.service import service
from fast_memory.settings import Settings
from fast_memory_cli.local import gateway
from tests.deploy.stack import ROOT, TEMPLATE, Stack, overrides, read

STACK = Stack()
CODE = "".join(file.read_text() for folder in ("shared", "functions") for file in (ROOT / folder).rglob("*.py"))
LOCAL_ENVIRONMENT = json.loads((ROOT / "deploy/local/env.json").read_text())["Parameters"]


def test_each_folder_is_a_function():
    folders = {file.parent.name: f"functions/{file.parent.name}/" for file in ROOT.glob("functions/*/app.py")}
    code = {name: function["CodeUri"] for name, function in STACK.functions.items()}
    assert code == folders | {"stream": folders["answer"]}


def test_the_routes_that_stream_have_minutes_at_the_second_address_and_stay_at_the_first(api):
    streaming, function = (
        {route.path for route in gateway.function("answer").app.operations if route.streams},
        STACK.functions["stream"],
    )
    events = {event["Properties"]["Path"]: event["Properties"] for event in function["Events"].values()}
    assert events.keys() == streaming | {"/v1/models"}
    assert {event["ResponseTransferMode"] for event in events.values()} == {"RESPONSE_STREAM"}
    assert {events[path]["TimeoutInMillis"] for path in streaming} == {function["Timeout"] * 1000} == {900_000}
    assert {("POST", path) for path in streaming} <= STACK.routes("answer")


@pytest.mark.parametrize(("architecture", "layer"), [("arm64", "LayerArm64"), ("x86_64", "LayerX86")])
def test_the_web_adapter_fits_the_architecture(architecture, layer):
    core, adapter = Stack(Architecture=architecture).functions["stream"]["Layers"]
    assert core == "CoreLayer" and layer in adapter


@pytest.mark.parametrize("function", [name for name in STACK.functions if name != "stream"])
def test_the_api_has_exactly_the_functions_routes(api, function):
    app = getattr(gateway.function(function), "app", None)
    routes = app.routes.values() if app else []
    assert STACK.routes(function) == {
        (route.method, route.path.replace("<", "{").replace(">", "}")) for route in routes
    }
    assert all(gateway.function_for(path) == function for _, path in STACK.routes(function))


def test_each_variable_is_a_setting_and_each_setting_is_set_or_left_to_its_default():
    variables = {name for name in STACK.environment("answer") if not name.startswith(("POWERTOOLS_", "AWS_"))}
    settings = {field.alias: name for name, field in Settings.model_fields.items()}
    assert variables <= settings.keys()
    assert {name for alias, name in settings.items() if alias not in variables} == {
        *("cache_ttl_seconds", "temperature", "max_output_tokens", "model_calls_per_hour"),
        *("embedding_url", "embedding_key", "knowledge_dir", "erasure_log_dir"),
        *("support_key", "reader_key"),
    }
    assert TEMPLATE["Parameters"]["Model"]["Default"] == Settings().model


@pytest.mark.parametrize(
    ("parameters", "url", "iam", "in_vpc", "grant"),
    [
        ({}, "Aurora.Outputs.Url", "true", True, ("rds-db:connect", "Aurora.Outputs.IamUserArn")),
        ({"DatabaseSecretArn": "s"}, "", "false", False, ("secretsmanager:GetSecretValue", "s")),
        ({"DatabaseUrl": "u", "DatabaseIamUserArn": "i", "SubnetIds": "n"}, "u", "true", True, ("rds-db:connect", "i")),
    ],
)
def test_each_kind_of_database_gets_its_login_and_nothing_else(parameters, url, iam, in_vpc, grant):
    stack = Stack(**parameters)
    environment = stack.environment("migrate")
    assert (environment["FAST_MEMORY_DATABASE_URL"], environment["FAST_MEMORY_DATABASE_IAM_AUTH"]) == (url, iam)
    assert ("VpcConfig" in stack.functions["migrate"]) == in_vpc
    assert stack.grants("migrate") == {grant}
    assert [name for name in stack.functions if grant not in stack.grants(name)] == ["inspector"]


@pytest.mark.parametrize("parameter", ["Model", "BackgroundModel", "EmbeddingModel"])
def test_only_a_bedrock_model_lets_the_functions_that_call_models_call_bedrock(parameter):
    def callers(model):
        stack = Stack(**{parameter: model})
        return {name for name in stack.functions if "bedrock:InvokeModel" in dict(stack.grants(name))}

    assert callers("bedrock:openai.gpt-oss-20b-1:0") == {"answer", "stream", "remember", "forget", "reflect"}
    assert callers("qwen3:8b") == callers("") == set()


def test_a_password_cannot_be_given_as_a_parameter():
    allowed = re.compile(TEMPLATE["Parameters"]["DatabaseUrl"]["AllowedPattern"]).fullmatch
    assert all(map(allowed, ["", "postgresql://app@db.example:5432/memory", "postgres://db.example:5432/memory"]))
    assert not any(map(allowed, ["postgresql://app:hunter2@db.example/memory", "postgresql://db.example?password=x"]))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("AlarmEmail", ["ana@example.com"], ["ana", "ana@example.com,ben@example.com", "ana@example.com "]),
        ("EmbeddingModel", ["local", "bedrock:amazon.titan-embed-text-v2:0"], ["local-multilingual"]),
        ("ModelOptions", ['{"top_p": 0.9}', "{}"], ["top_p=0.9", "{top_p: 0.9}", "[]"]),
        ("AuroraZones", ["eu-west-1a,eu-west-1b"], ["eu-west-1a", "eu-west-1a, eu-west-1b", "use1-az1,use1-az2"]),
        (
            "BrowserOrigins",
            ["*", "https://a.example,http://localhost:3000"],
            ["a.example", "https://a.example/", "https://a.example, https://b.example"],
        ),
    ],
)
def test_a_mistyped_parameter_is_refused_before_anything_is_made(name, good, bad):
    allowed = re.compile(TEMPLATE["Parameters"][name]["AllowedPattern"]).fullmatch
    assert [value for value in ["", *good, *bad] if allowed(value)] == ["", *good]


def test_subnets_are_refused_without_security_groups():
    assert Stack(SubnetIds="a,b").refusals == ["SubnetIds needs SecurityGroupIds."]
    assert Stack(SubnetIds="a,b", SecurityGroupIds="g").refusals == STACK.refusals == []


def test_aurora_behind_its_proxy_cannot_be_said_to_pause():
    assert Stack(DatabasePauses="true").refusals
    assert not Stack(DatabasePauses="true", DatabaseSecretArn="s").refusals


def test_only_the_local_embedder_brings_its_layer():
    local = Stack(EmbeddingModel="local")
    assert all("EmbedderLayer" in function["Layers"] for function in local.functions.values())
    assert "EmbedderLayer" in local.resources and "EmbedderLayer" not in STACK.resources
    assert STACK.functions["answer"]["Layers"] == ["CoreLayer"]


def test_the_starter_has_no_network_proxy_or_model_key_and_its_database_pauses():
    starter = Stack(**overrides("starter"))
    assert starter.resources.keys() ^ STACK.resources.keys() == {
        *("Aurora", "ExpressCluster", "ScheduleTable", "EmbedderLayer", "CallBedrock")
    }
    assert not any("VpcConfig" in function for function in starter.functions.values())
    assert starter.properties("ExpressCluster")["ServerlessV2ScalingConfiguration"]["MinCapacity"] == 0
    settings = Settings.model_validate({name: value for name, value in starter.environment("answer").items() if value})
    assert settings.has_model and not settings.model_key_secret
    assert settings.database_iam_auth and settings.schedule_table
    address = Address.parse(settings.database_url)
    login = dict(starter.grants("migrate"))["rds-db:connect"]
    assert address.tls and login.endswith(f":dbuser:ExpressCluster.DBClusterResourceId/{address.user}")


def test_the_express_cluster_fits_cloudformations_schema():
    from cfnlint import lint  # slow to import

    properties = Stack(**overrides("starter")).properties("ExpressCluster")
    cluster = {"Type": "AWS::RDS::DBCluster", "Properties": properties}
    assert lint(json.dumps({"Resources": {"Cluster": cluster}})) == []


@pytest.mark.parametrize("other", [{"DatabaseSecretArn": "s"}, {"AuroraSnapshot": "s"}, {"AuroraStandby": "true"}])
def test_express_is_refused_with_what_it_would_pass_over(other):
    assert Stack(AuroraExpress="true", **other).refusals
    assert not Stack(**other).refusals


def test_reflect_receives_from_its_own_queue_and_no_other():
    source = STACK.properties("ReflectSource")
    assert (source["FunctionName"], source["EventSourceArn"]) == ("ReflectFunction", "ReflectQueue")
    needed = {(f"sqs:{action}", "ReflectQueue") for action in ("ReceiveMessage", "DeleteMessage", "GetQueueAttributes")}
    assert needed <= STACK.grants("reflect")
    events = [event for function in STACK.functions.values() for event in function.get("Events", {}).values()]
    assert "SQS" not in {event["Type"] for event in events}


def test_the_table_has_the_keys_and_the_ttl_of_what_is_cached(api, aws):
    table = STACK.properties("CacheTable")
    ttl = table.pop("TimeToLiveSpecification")
    aws.client("dynamodb").create_table(TableName="from-the-template", **table)
    api.configure(FAST_MEMORY_CACHE_TABLE="from-the-template", AWS_ENDPOINT_URL_DYNAMODB=aws.url)
    api.remember("Plays the cello")
    assert [api.answer("My instrument?")["cached"] for _ in range(2)] == [False, True]
    items = aws.client("dynamodb").scan(TableName="from-the-template")["Items"]
    assert ttl["Enabled"]
    assert min(int(item[ttl["AttributeName"]]["N"]) for item in items) > service().settings.cache_ttl_seconds


def test_new_code_waits_for_the_migrations_and_new_code_triggers_them():
    for function in STACK.functions.keys() - {"migrate", "inspector"}:
        assert TEMPLATE["Resources"][f"{function.title()}Function"]["DependsOn"] == "Migrations"
    assert "CoreLayer" in STACK.properties("Migrations").values()


def test_the_timeouts_fit_each_other():
    assert STACK.properties("ReflectQueue")["VisibilityTimeout"] >= 6 * STACK.functions["reflect"]["Timeout"]
    assert STACK.properties("Migrations")["ServiceTimeout"] > STACK.functions["migrate"]["Timeout"]
    assert STACK.functions["answer"]["Timeout"] < 30 < Stack(FunctionUrl="true").functions["answer"]["Timeout"]


def test_behind_the_proxy_the_server_has_the_settings_that_a_transaction_would_set():
    aurora = read("deploy/aurora.yaml")["Resources"]
    on_connect = aurora["ProxyTarget"]["Properties"]["ConnectionPoolConfigurationInfo"]["InitQuery"]
    given = {*aurora["ClusterSettings"]["Properties"]["Parameters"], *re.findall(r"SET (\w+)", on_connect)}
    documented = set(re.findall(r"ALTER ROLE app SET (\w+)", (ROOT / "docs/deploying.md").read_text()))
    assert documented == set(re.findall(r"set_config\('(\w+)'", SqlFile(postgres.__file__)("settings").text))
    assert documented <= given


def test_the_metrics_that_are_watched_are_those_that_are_emitted():
    monitoring = read("deploy/monitoring.yaml")["Resources"]
    alarms = [r["Properties"] for r in monitoring.values() if r["Properties"].get("Namespace") == "FastMemory"]
    widgets = json.loads(monitoring["Dashboard"]["Properties"]["DashboardBody"]["!Sub"])["widgets"]
    lines = [line for widget in widgets for line in widget["properties"]["metrics"] if line[0] == "FastMemory"]
    emitted = {
        name
        for call in re.findall(r"observability\.count\(([^,\n]+)", CODE)
        for name in re.findall(r'"([A-Z]\w+)"', call)
    }
    assert {alarm["MetricName"] for alarm in alarms} | {line[1] for line in lines} == emitted


def test_metrics_carry_the_namespace_and_dimension_that_the_alarms_use(api, capsys):
    name = STACK.environment("expire")["POWERTOOLS_SERVICE_NAME"]
    api.configure(POWERTOOLS_SERVICE_NAME=name, AWS_LAMBDA_FUNCTION_NAME="expire")
    observability._metrics.cache_clear()  # it keeps the service's name from its first use
    api.expire()
    (record,) = (json.loads(line) for line in capsys.readouterr().out.splitlines() if '"_aws"' in line)
    (declared,) = record["_aws"]["CloudWatchMetrics"]
    assert (declared["Namespace"], declared["Dimensions"]) == ("FastMemory", [["service"]])
    assert record["service"] == STACK.properties("Monitoring")["Parameters"]["Service"]


def test_nested_stacks_are_given_exactly_their_parameters():
    for name in ("Aurora", "Monitoring"):
        nested = STACK.properties(name)
        assert nested["Parameters"].keys() == read(nested["TemplateURL"])["Parameters"].keys()
    used = set(re.findall(r"Aurora\.Outputs\.(\w+)", (ROOT / "template.yaml").read_text()))
    assert used == read("deploy/aurora.yaml")["Outputs"].keys()


def test_the_configurations_name_only_what_the_template_has():
    assert LOCAL_ENVIRONMENT.keys() <= STACK.environment("answer").keys()
    for name in ("starter", "dev", "prod"):
        assert overrides(name).keys() <= TEMPLATE["Parameters"].keys()
        assert Stack(**overrides(name)).refusals == []
