import { describeCodec } from '../../testing/codec-suite.ts'
import { locode } from './index.ts'

describeCodec(locode, /\.jsonl?$/)
