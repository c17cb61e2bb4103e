import { describeCodec } from '../../testing/codec-suite.ts'
import { zenith } from './index.ts'

describeCodec(zenith, /\.jsonl?$/)
