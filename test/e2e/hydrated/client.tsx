import { hydrateRoot } from 'react-dom/client'
import { page } from './page.tsx'

const root = document.getElementById('root')!
const { id, records } = JSON.parse(decodeURIComponent(root.dataset.props!))
Object.assign(window, { served: root.querySelector('table') })
hydrateRoot(root, page(id, records))
