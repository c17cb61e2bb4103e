import './ui/tokens.css'
import './ui/base.css'
import { createRoot } from 'react-dom/client'
import { App } from './app/App.tsx'
import { start } from './app/start.ts'

await start()
createRoot(document.getElementById('root') as HTMLElement).render(<App />)
