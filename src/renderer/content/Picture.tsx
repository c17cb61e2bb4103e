import type { ReactNode } from 'react'
import type { ImageBlock } from '../../shared/model.ts'

export function Picture({ mediaType, data, caption }: Omit<ImageBlock, 'type'>): ReactNode {
  return (
    <figure className="picture">
      <img src={`data:${mediaType};base64,${data}`} alt={caption ?? 'Attached'} />
      {caption && <figcaption className="muted">{caption}</figcaption>}
    </figure>
  )
}
