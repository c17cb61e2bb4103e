import { describeCodec } from '../../testing/codec-suite.ts'
import { lernie } from './index.ts'

describeCodec(lernie, /\/(steps|inbox)\/.*\.(json|log|md)$/)
