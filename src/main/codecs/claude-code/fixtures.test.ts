import { describeCodec } from '../../testing/codec-suite.ts'
import { claudeCode } from './index.ts'

describeCodec(claudeCode, /\.jsonl?$/)
