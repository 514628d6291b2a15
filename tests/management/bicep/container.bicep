param account string
param database string
param name string
param ttl int
param throughput int

resource container 'Microsoft.DocumentDB/databaseAccounts/sqlDatabases/containers@2024-05-15' = {
  name: '${account}/${database}/${name}'
  properties: {
    resource: { id: name, partitionKey: { paths: ['/pk'], kind: 'Hash' }, defaultTtl: ttl == 0 ? null : ttl }
    options: { throughput: throughput }
  }
}

output name string = container.properties.resource.id
