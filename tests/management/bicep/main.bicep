param ttlMinutes int = 60
param throughput int = 400
param principal string = ''
param location string = resourceGroup().location

var containers = [
  { name: 'carts', ttl: ttlMinutes * 60 }
  { name: 'orders' }
]

resource account 'Microsoft.DocumentDB/databaseAccounts@2024-05-15' = {
  name: toLower('Shop-${uniqueString(resourceGroup().id)}')
  location: location
  properties: {
    databaseAccountOfferType: 'Standard'
    locations: [for (region, i) in [location]: { locationName: region, failoverPriority: i }]
  }
}

resource database 'Microsoft.DocumentDB/databaseAccounts/sqlDatabases@2024-05-15' = {
  parent: account
  name: 'shop'
  properties: { resource: { id: 'shop' } }
}

module container 'container.bicep' = [for c in containers: {
  name: 'container-${c.name}'
  params: { account: account.name, database: database.name, name: c.name, ttl: c.?ttl ?? 0, throughput: throughput }
}]

resource grant 'Microsoft.DocumentDB/databaseAccounts/sqlRoleAssignments@2024-05-15' = if (!empty(principal)) {
  parent: account
  name: guid(account.id, principal)
  properties: {
    roleDefinitionId: '${account.id}/sqlRoleDefinitions/00000000-0000-0000-0000-000000000002'
    principalId: principal
    scope: account.id
  }
}

output endpoint string = account.properties.documentEndpoint
output first string = container[0].outputs.name
#disable-next-line outputs-should-not-contain-secrets
output key string = account.listKeys().primaryMasterKey
