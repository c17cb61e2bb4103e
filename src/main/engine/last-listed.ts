export { readLastListed } from '../library/last-listed.ts'
