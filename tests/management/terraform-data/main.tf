terraform {
  required_providers {
    azurerm = { source = "hashicorp/azurerm" }
  }
}

provider "azurerm" {
  features {}
}

data "azurerm_cosmosdb_account" "built_in" {
  name                = "cosmolite"
  resource_group_name = "rg"
}

resource "azurerm_cosmosdb_sql_database" "shop" {
  name                = "shop"
  resource_group_name = "rg"
  account_name        = data.azurerm_cosmosdb_account.built_in.name
}

resource "azurerm_cosmosdb_sql_container" "carts" {
  name                = "carts"
  resource_group_name = "rg"
  account_name        = data.azurerm_cosmosdb_account.built_in.name
  database_name       = azurerm_cosmosdb_sql_database.shop.name
  partition_key_paths = ["/pk"]
  default_ttl         = 60
}

output "ttl" { value = azurerm_cosmosdb_sql_container.carts.default_ttl }
