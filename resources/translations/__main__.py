from resources.translations.catalogues import update_all

update_all()
