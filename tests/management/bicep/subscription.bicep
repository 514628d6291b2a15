targetScope = 'subscription'

resource group 'Microsoft.Resources/resourceGroups@2022-09-01' = {
  name: 'rg'
  location: deployment().location
}

module shop 'main.bicep' = {
  name: 'shop'
  scope: group
}
