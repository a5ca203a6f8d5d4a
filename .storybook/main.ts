import type { StorybookConfig } from '@storybook/react-vite'
import tailwind from '@tailwindcss/vite'

export default {
  framework: {
    name: '@storybook/react-vite',
    // The root config builds the library.
    options: { builder: { viteConfigPath: 'demo/vite.config.ts' } },
  },
  stories: ['../stories/**/*.stories.tsx'],
  addons: ['@storybook/addon-docs', '@storybook/addon-a11y'],
  core: { disableTelemetry: true, disableWhatsNewNotifications: true },
  features: { backgrounds: false, sidebarOnboardingChecklist: false },
  viteFinal: (config) => ({ ...config, plugins: [...(config.plugins ?? []), tailwind()] }),
} satisfies StorybookConfig
