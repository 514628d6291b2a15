using 'main.bicep'

param ttlMinutes = 5
param throughput = 700
param principal = '44444444-4444-4444-8444-444444444444'
