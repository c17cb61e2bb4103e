import { describeCodec } from '../../testing/codec-suite.ts'
import { basis } from './index.ts'

describeCodec(basis, /\.jsonl?$|\/workspace$/)
