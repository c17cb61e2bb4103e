import { NO_EVIDENCE } from '../../../files/evidence.ts'
import { hostIn } from '../../../library/testing/libraries.ts'
import { SharingRule } from '../rule.ts'

/** The rule for a history without a project, which withholds nothing. */
export const noRules = () => new SharingRule(null, NO_EVIDENCE, hostIn(), async () => true)
