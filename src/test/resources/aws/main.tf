terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

provider "aws" {
  region = "eu-west-1"
}

variable "cluster_version" {
  default = "1.31"
}

resource "aws_vpc" "main" {
  cidr_block = "10.50.0.0/16"
}

resource "aws_subnet" "control" {
  for_each = { a = "10.50.0.0/24", b = "10.50.1.0/24" }

  vpc_id            = aws_vpc.main.id
  availability_zone = "eu-west-1${each.key}"
  cidr_block        = each.value
}

# Too small for one more m5.large with its warm interface.
resource "aws_subnet" "nodes" {
  vpc_id            = aws_vpc.main.id
  availability_zone = "eu-west-1a"
  cidr_block        = "10.50.2.0/28"
  tags              = { "kubernetes.io/role/internal-elb" = "1" }
}

resource "aws_network_interface" "stray" {
  subnet_id   = aws_subnet.nodes.id
  private_ips = ["10.50.2.5", "10.50.2.6"]
}

resource "aws_iam_role" "service" {
  for_each = { cluster = "eks.amazonaws.com", node = "ec2.amazonaws.com" }

  name = "market-${each.key}"
  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = each.value } }]
  })
}

resource "aws_eks_cluster" "main" {
  name     = "market"
  version  = var.cluster_version
  role_arn = aws_iam_role.service["cluster"].arn

  vpc_config {
    subnet_ids = [for subnet in aws_subnet.control : subnet.id]
  }
}

resource "aws_eks_node_group" "web" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "web"
  version         = aws_eks_cluster.main.version
  node_role_arn   = aws_iam_role.service["node"].arn
  subnet_ids      = [aws_subnet.nodes.id]
  ami_type        = "AL2023_x86_64_STANDARD"
  instance_types  = ["m5.large"]

  scaling_config {
    min_size     = 2
    desired_size = 2
    max_size     = 4
  }
}

resource "aws_eks_node_group" "batch" {
  cluster_name    = aws_eks_cluster.main.name
  node_group_name = "batch"
  version         = "1.31"
  node_role_arn   = aws_iam_role.service["node"].arn
  subnet_ids      = [aws_subnet.control["b"].id]
  ami_type        = "AL2023_x86_64_STANDARD"
  instance_types  = ["m5.large"]

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 2
  }
}
