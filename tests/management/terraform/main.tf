terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

variable "ttl" { type = number }
variable "throughput" { type = number }
variable "principal" { type = string }

resource "azurerm_resource_group" "g" {
  name     = "rg"
  location = "West US"
}

resource "azurerm_cosmosdb_account" "a" {
  name                = "acct"
  resource_group_name = azurerm_resource_group.g.name
  location            = azurerm_resource_group.g.location
  offer_type          = "Standard"
  tags                = { team = "shop" }
  consistency_policy { consistency_level = "Session" }
  geo_location {
    location          = azurerm_resource_group.g.location
    failover_priority = 0
  }
}

resource "azurerm_cosmosdb_sql_database" "d" {
  name                = "shop"
  resource_group_name = azurerm_resource_group.g.name
  account_name        = azurerm_cosmosdb_account.a.name
}

resource "azurerm_cosmosdb_sql_container" "carts" {
  name                = "carts"
  resource_group_name = azurerm_resource_group.g.name
  account_name        = azurerm_cosmosdb_account.a.name
  database_name       = azurerm_cosmosdb_sql_database.d.name
  partition_key_paths = ["/pk"]
  default_ttl         = var.ttl
  throughput          = var.throughput
}

resource "azurerm_cosmosdb_sql_container" "orders" {
  name                  = "orders"
  resource_group_name   = azurerm_resource_group.g.name
  account_name          = azurerm_cosmosdb_account.a.name
  database_name         = azurerm_cosmosdb_sql_database.d.name
  partition_key_paths   = ["/tenant", "/user"]
  partition_key_kind    = "MultiHash"
  partition_key_version = 2
  autoscale_settings { max_throughput = 1000 }
  unique_key { paths = ["/number"] }
  indexing_policy {
    included_path { path = "/*" }
    excluded_path { path = "/notes/?" }
    spatial_index { path = "/place/*" }
    composite_index {
      index {
        path  = "/day"
        order = "Descending"
      }
      index {
        path  = "/total"
        order = "Ascending"
      }
    }
  }
}

resource "azurerm_cosmosdb_sql_role_assignment" "app" {
  resource_group_name = azurerm_resource_group.g.name
  account_name        = azurerm_cosmosdb_account.a.name
  role_definition_id  = "${azurerm_cosmosdb_account.a.id}/sqlRoleDefinitions/00000000-0000-0000-0000-000000000002"
  principal_id        = var.principal
  scope               = azurerm_cosmosdb_account.a.id
}

output "endpoint" { value = azurerm_cosmosdb_account.a.endpoint }
output "key" {
  value     = azurerm_cosmosdb_account.a.primary_key
  sensitive = true
}
