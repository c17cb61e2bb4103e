// The tables and columns of mentra's database that are read.
import { PrivateCopies } from '../../../storage/sqlite/private-copies.ts'
import type { Tables } from '../../../storage/sqlite/tables.ts'

export const COLUMNS = {
  agents: [
    'id',
    'runtime_identifier',
    'name',
    'model',
    'provider_id',
    'team_dir',
    'tasks_namespace',
    'config_json',
    'teammate_identity_json',
    'status_json',
    'subagents_json',
    'created_at',
    'updated_at',
  ],
  agent_memory: ['agent_id', 'revision', 'state_json'],
  agent_runs: ['agent_id', 'id', 'state', 'error', 'created_at', 'updated_at'],
  audit_events: ['scope', 'id', 'event_type', 'payload_json', 'created_at'],
  background_jobs: ['agent_id', 'payload_json'],
  tasks: ['namespace', 'payload_json'],
  team_members: ['team_dir', 'summary_json'],
  team_inbox: ['team_dir', 'recipient', 'payload_json', 'delivery_state'],
} as const

export type BasisTables = Tables<typeof COLUMNS>

export const databases = new PrivateCopies(COLUMNS)
