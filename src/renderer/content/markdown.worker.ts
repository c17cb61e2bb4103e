import { parseMarkdown } from './markdown-tree.ts'

self.onmessage = ({ data }: MessageEvent<string>): void => self.postMessage(parseMarkdown(data))
