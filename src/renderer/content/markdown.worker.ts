import { parseMarkdown } from './markdown-tree.ts'

self.onmessage = ({ data }: MessageEvent<string[]>): void => self.postMessage(data.map((text) => parseMarkdown(text)))
