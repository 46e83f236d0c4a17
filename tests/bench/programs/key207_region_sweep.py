import os

import boto3

clients = {}


def client(service):  # expect: KEY207 AWS_REGION
    if service not in clients:
        clients[service] = boto3.client(service, region_name=os.environ["AWS_REGION"])
    return clients[service]


def all_volumes(regions):
    for region in regions:
        os.environ["AWS_REGION"] = region
        yield from client("ec2").describe_volumes()["Volumes"]
